/* Runs wavecheck in this process, on bytes in memory. */
#pragma once

#include "base/numbers.h"
#include "cli/commands.h"

/* The file name that stands for the bytes under test. */
#define INPUT "input"

/* What each target defines for libFuzzer. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/*
 * From now on INPUT holds `input`, as a heap block whose ends the sanitizer guards. No file opens
 * but that one and those that harness_fixture() has read, whatever path an input names.
 */
void harness_set_input(struct bytes input);

/* Runs a command line, whose words are separated by spaces, and discards what it prints. */
enum exit_status harness_run(struct bytes input, const char *command_line);

/* Runs one of several checks that, between them, write every dump and every format. */
void harness_check(struct bytes input);

/* A file that make-seeds has left in the current folder. It is read once. */
struct bytes harness_fixture(const char *path);
