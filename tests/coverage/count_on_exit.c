/* Linked in by scripts/coverage, so that a process that ends with _exit() saves its counts too. */

void save_counts(void) __asm__("__gcov_dump");
_Noreturn void exit_at_once(int status) __asm__("__real__exit");
_Noreturn void exit_with_counts(int status) __asm__("__wrap__exit");

void exit_with_counts(int status)
{
    save_counts();
    exit_at_once(status);
}
