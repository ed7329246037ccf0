/* A code object against the bundle entry that holds it. */
#include "reader/container/contents.h"
#include "reader/container/target_id.h"
#include "validate/validate.h"

static bool is_stated(enum feature feature)
{
    return feature == FEATURE_ON || feature == FEATURE_OFF;
}

/* Before V4, and for offload binaries, runtimes take the features from the header. */
static void take_unstated_features(struct target *claimed, const struct code_object *object)
{
    const struct target *built = &object->target;
    bool is_old = built->code_object_version < 4;
    bool may_omit = object->image->bundle->form == BUNDLE_OFFLOAD_BINARIES;
    if (is_old || (may_omit && !is_stated(claimed->xnack)))
        claimed->xnack = built->xnack;
    if (is_old || (may_omit && !is_stated(claimed->sramecc)))
        claimed->sramecc = built->sramecc;
}

static bool differs(enum feature claimed, enum feature built)
{
    return claimed != built && (is_stated(claimed) || is_stated(built));
}

/* HIP picks an entry of a bundle by its id alone. Other runtimes may go by the header. */
static bool must_name_target(const struct image *image)
{
    enum bundle_form form = image->bundle->form;
    return (form == BUNDLE_PLAIN || form == BUNDLE_COMPRESSED) &&
           strncmp(image->entry->id, "hip", strlen("hip")) == 0;
}

void validate_bundle_entry(struct check *check, const struct code_object *object)
{
    const struct bundle_entry *entry = object->image->entry;
    const struct target *built = &object->target;
    if (!entry || !(*entry->target || must_name_target(object->image)))
        return;
    struct target claimed;
    bool is_sound = target_id_parse(entry->target, &claimed);
    if (is_sound && !claimed.processor && !built->processor)
        return;
    take_unstated_features(&claimed, object);
    if (is_sound && claimed.processor == built->processor &&
        !differs(claimed.xnack, built->xnack) && !differs(claimed.sramecc, built->sramecc))
        return;
    SCOPED(arena_release) struct arena scratch = {0};
    const char *id = target_id(built, &scratch);
    struct finding *finding = check_report(check, RULE_TARGET_MISMATCH, object->name,
                                           "the bundle entry is for %s, but its ELF header says %s",
                                           *entry->target ? entry->target : "no AMD GPU", id);
    finding->fix = check_text(check, "bundle it as %s%s%s", id,
                              *entry->target ? ", or compile it for " : "", entry->target);
    /* Every GPU that picks the entry can still load it. */
    if (is_sound && target_runs_on(built, &claimed))
        finding->severity = SEVERITY_WARNING;
}
