/* The ELF header and the target. */
#include "validate/validate.h"

void validate_header(struct check *check, const struct code_object *object)
{
    const struct target *target = &object->target;
    if (!target->processor)
        check_report(check, RULE_NOT_ANALYSED, object->name,
                     "processor %#x is unknown, so its registers and machine code are not checked",
                     target->mach);
    if (target->code_object_version > NEWEST_CODE_OBJECT_VERSION)
        check_report(check, RULE_NOT_ANALYSED, object->name,
                     "code object V%u is unknown, and is read as V%d", target->code_object_version,
                     NEWEST_CODE_OBJECT_VERSION);
    else if (target->code_object_version < 3)
        check_report(check, RULE_NOT_ANALYSED, object->name,
                     "only the kernels of HSA code objects from V3 on are checked");
}
