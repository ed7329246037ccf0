#include "cli/inputs.h"

#include "cli/commands.h"
#include "reader/container/walk.h"

static void give_up_on(struct inputs *inputs, struct error *err)
{
    complain(err);
    inputs->has_trouble = true;
}

/* A host file with no device code is fine beside others, so its complaint is put in `held`. */
static void open_path(struct inputs *inputs, const char *path, string_list *held)
{
    struct input_file file;
    struct error *err = input_file_open(&file, path);
    if (err) {
        give_up_on(inputs, err);
        return;
    }
    *LIST_PUSH(&inputs->arena, inputs->files) = file;
    struct walk walk = {.arena = &inputs->arena,
                        .images = &inputs->images,
                        .place = {.name = path, .is_mapped = file.is_mapped}};
    size_t before = inputs->images.count;
    bool is_host = false;
    const char *what = walk_bytes(&walk, file.bytes, &is_host);
    if (what && is_host)
        *LIST_PUSH(&inputs->arena, *held) = arena_printf(&inputs->arena, "%s: is %s", path, what);
    else if (what)
        give_up_on(inputs, error_new("%s: is %s, not an AMDGPU code object", path, what));
    if (file.is_mapped && inputs->images.count > before + 1)
        input_file_drop_pages(file.bytes);
}

void inputs_open(struct inputs *inputs, string_list paths)
{
    *inputs = (struct inputs){0};
    string_list held = {0};
    FOR_EACH (path, paths)
        open_path(inputs, *path, &held);
    if (inputs_hold_work(inputs))
        return;
    FOR_EACH (complaint, held)
        give_up_on(inputs, error_new("%s", *complaint));
    FOR_EACH (image, inputs->images)
        give_up_on(inputs, error_new("%s: is %s", image->name, image->defect.message));
    if (paths.count == 0)
        give_up_on(inputs, error_new("no input; try `wavecheck --help`"));
}

bool inputs_hold_work(const struct inputs *inputs)
{
    FOR_EACH (image, inputs->images)
        if (image->kind != IMAGE_FOREIGN)
            return true;
    return false;
}

void inputs_release(struct inputs *inputs)
{
    FOR_EACH (file, inputs->files)
        input_file_close(file);
    arena_release(&inputs->arena);
}
