# Makes the manual page from wavecheck.1.in and the program's --help, so that they cannot differ.
#
# Run with -DPROGRAM=<command> -DVERSION=<version> -DOUT=<folder>.

cmake_minimum_required(VERSION 3.21)

execute_process(COMMAND ${PROGRAM} --help OUTPUT_VARIABLE help COMMAND_ERROR_IS_FATAL ANY)

# The template has its own words for the usage and the exit status.
string(FIND "${help}" "\n\n" usage_end)
string(SUBSTRING "${help}" ${usage_end} -1 help)
string(REGEX REPLACE "\nExit status:[^\n]*" "" help "${help}")

string(REPLACE "\\" "\\e" help "${help}")
string(REPLACE "-" "\\-" help "${help}")
# A row is a term and its meaning, with two spaces or more between them.
string(REGEX REPLACE "\n  (([^ \n]+ )+) +([^\n]+)" "\n.TP\n\\\\fB\\1\\\\fR\n\\\\&\\3" help "${help}")
string(REPLACE " \\fR" "\\fR" help "${help}")
while(help MATCHES "\n([A-Z][a-z ]+):[ \n]")
    string(TOUPPER "${CMAKE_MATCH_1}" heading)
    string(REPLACE "${CMAKE_MATCH_0}" "\n.SH ${heading}\n" help "${help}")
endwhile()
string(REGEX REPLACE "\n+" "\n" help "${help}")
string(STRIP "${help}" HELP)

configure_file(${CMAKE_CURRENT_LIST_DIR}/wavecheck.1.in ${OUT}/wavecheck.1 @ONLY)
file(WRITE ${OUT}/ld.wavecheck.1 ".so man1/wavecheck.1\n")
