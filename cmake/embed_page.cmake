# Turns the files of the HTML report into lists of bytes that report/formats/html.c includes.

foreach(name page.html page.js)
    set(path ${PROJECT_SOURCE_DIR}/report/formats/${name})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} bytes HEX)
    string(REGEX REPLACE ".." "'\\\\x\\0'," bytes "${bytes}")
    file(CONFIGURE OUTPUT ${generated}/${name}.inc CONTENT "${bytes}\n" @ONLY)
endforeach()
