/* One thing found in an input file, after its containers have been opened. */
#pragma once

#include "reader/defect.h"

enum image_kind {
    IMAGE_CODE_OBJECT, /* AMDGPU ELF, sound or not */
    IMAGE_FOREIGN,     /* device code in a form that we do not read, such as bitcode */
    IMAGE_DAMAGED,     /* a container that could not be opened */
};

struct image {
    enum image_kind kind;
    const char *name; /* the path, then each container: "lib.a(member.o)" */
    struct bytes bytes;
    const char *entry_id; /* what its bundle calls it, or NULL */
    struct defect defect; /* why a foreign or damaged image is not read */
    unsigned mach;        /* from a code object's header */
    bool is_relocatable;
    bool is_archive_member; /* a linker takes it only on demand */
    bool is_mapped;         /* its pages belong to a file, and can be dropped */
    bool is_openmp;
};

typedef LIST(struct image) image_list;
