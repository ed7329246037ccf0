#include "cli/plan.h"

enum { MACH_COUNT = 256 };

static bool is_relocatable(const struct image *image)
{
    return image->kind == IMAGE_CODE_OBJECT && image->is_relocatable;
}

/* By processor, whether its relocatables form a link. */
static void find_links(image_list images, enum grouping grouping, bool *links)
{
    size_t relocatables = 0;
    size_t bundled = 0;
    bool has_object[MACH_COUNT] = {false};
    size_t count[MACH_COUNT] = {0};
    FOR_EACH (image, images) {
        if (!is_relocatable(image))
            continue;
        relocatables++;
        bundled += image->entry_id != NULL;
        count[image->mach]++;
        has_object[image->mach] |= !image->is_archive_member;
    }
    /* The entries of one bundle are one object, compiled for several processors. */
    for (size_t mach = 0; mach < MACH_COUNT; mach++) {
        bool is_lone = relocatables == 1 || (bundled == relocatables && count[mach] == 1);
        links[mach] =
            grouping == GROUP_ALL || (grouping == GROUP_AS_NAMED && has_object[mach] && !is_lone);
    }
}

/* With no object to ask for them, a link takes every member of its archives. */
static void take_whole_archives(struct arena *arena, struct unit_plan *plan)
{
    FOR_EACH (image, plan->images)
        if (!(*image)->is_archive_member)
            return;
    FOR_EACH (image, plan->images) {
        struct image *copy = ARENA_NEW(arena, struct image, 1);
        *copy = **image;
        copy->is_archive_member = false;
        *image = copy;
    }
}

static void finish_link(struct arena *arena, struct unit_plan *plan, image_list images)
{
    take_whole_archives(arena, plan);
    FOR_EACH (image, images)
        if (is_relocatable(image) && image->mach != plan->images.items[0]->mach)
            *LIST_PUSH(arena, plan->other_images) = image;
}

plan_list plan_units(struct arena *arena, image_list images, enum grouping grouping)
{
    bool links[MACH_COUNT];
    find_links(images, grouping, links);
    size_t plans_after_link[MACH_COUNT] = {0};
    plan_list plans = {0};
    FOR_EACH (image, images) {
        if (image->kind != IMAGE_CODE_OBJECT)
            continue;
        bool joins_link = image->is_relocatable && links[image->mach];
        size_t after = joins_link ? plans_after_link[image->mach] : 0;
        if (after == 0) {
            enum unit_kind lone_kind = image->is_relocatable ? UNIT_PARTIAL : UNIT_LINKED;
            *LIST_PUSH(arena, plans) =
                (struct unit_plan){.kind = joins_link ? UNIT_LINK : lone_kind};
            after = plans.count;
        }
        if (joins_link)
            plans_after_link[image->mach] = after;
        *LIST_PUSH(arena, plans.items[after - 1].images) = image;
    }
    FOR_EACH (plan, plans)
        if (plan->kind == UNIT_LINK)
            finish_link(arena, plan, images);
    return plans;
}
