/* Where descriptors, entry points and sections lie. */
#include "base/numbers.h"
#include "validate/validate.h"

enum { LOAD_ALIGNMENT = 256 };

/* Before the link, a place is aligned only if its section is too. */
static void require_aligned(struct check *check, enum rule_id rule, const struct kernel *kernel,
                            const struct section *section, uint64_t address)
{
    bool is_entry = rule == RULE_ENTRY_MISALIGNED;
    unsigned alignment = is_entry ? ENTRY_ALIGNMENT : DESCRIPTOR_ALIGNMENT;
    const char *what = is_entry ? "entry point" : "descriptor";
    const struct elf *elf = &kernel->object->elf;
    struct finding *finding = NULL;
    if (elf_aligned_place(elf, section, address) % alignment)
        finding = check_report_kernel(
            check, rule, kernel, "has its %s at %s, which is not a multiple of %u", what,
            elf_describe_address(elf, address, &check->findings->arena), alignment);
    else if (elf_is_relocatable(elf) && section->alignment < alignment)
        finding = check_report_kernel(check, rule, kernel,
                                      "has its %s in %s, which is aligned to %" PRIu64 ", not %u",
                                      what, section->name, section->alignment, alignment);
    if (finding)
        finding->fix = is_entry ? "put .p2align 8 before the kernel's label"
                                : "put .p2align 6 before .amdhsa_kernel";
}

static void kernel_misaligned(struct check *check, const struct kernel *kernel)
{
    const struct symbol *symbol = kernel->symbol;
    require_aligned(check, RULE_DESCRIPTOR_MISALIGNED, kernel, symbol->section, symbol->address);
    /* An old header stands in the code, so one fault moves both it and the entry. */
    if (kernel->function && !(kernel->has_old_header && symbol->address % DESCRIPTOR_ALIGNMENT))
        require_aligned(check, RULE_ENTRY_MISALIGNED, kernel, kernel->function->section,
                        kernel->entry);
}

static uint64_t segment_end(const Elf64_Phdr *segment)
{
    return add_saturating(segment->p_vaddr, segment->p_memsz);
}

/* What is wrong with a PT_LOAD that comes after `previous`, or NULL. */
static const char *segment_problem(const struct elf *elf, const Elf64_Phdr *segment,
                                   const Elf64_Phdr *previous)
{
    if (!previous && segment->p_vaddr % LOAD_ALIGNMENT)
        return "is the first, and its address is not a multiple of 256";
    if (previous && segment->p_vaddr < segment_end(previous))
        return "starts before the previous one ends";
    if (segment->p_filesz > segment->p_memsz)
        return "is larger in the file than in memory";
    if (segment->p_filesz && !bytes_contain(elf->bytes, segment->p_offset, segment->p_filesz))
        return "runs past the end of the file";
    return NULL;
}

static bool segments_are_sound(struct check *check, const struct code_object *object)
{
    const Elf64_Phdr *previous = NULL;
    FOR_EACH (segment, object->elf.segments) {
        if (segment->p_type != PT_LOAD)
            continue;
        const char *problem = segment_problem(&object->elf, segment, previous);
        if (problem) {
            check_report(check, RULE_SEGMENT_MISPLACED, object->name,
                         "segment %td, a PT_LOAD at address %#" PRIx64 ", %s",
                         segment - object->elf.segments.items, segment->p_vaddr, problem)
                ->fix = "link it again with ld.lld -shared, and check any linker script";
            return false;
        }
        previous = segment;
    }
    return previous != NULL;
}

static bool segment_loads(const Elf64_Phdr *segment, const struct section *section)
{
    uint64_t offset = section->address - segment->p_vaddr;
    uint64_t end = add_saturating(offset, section->size);
    if (section->address < segment->p_vaddr || end > segment->p_memsz)
        return false;
    return section->type == SHT_NOBITS ||
           (end <= segment->p_filesz && section->offset == segment->p_offset + offset);
}

static void segment_permissions(struct check *check, const struct code_object *object,
                                const Elf64_Phdr *segment, const struct section *section)
{
    const char *lacking = NULL;
    if ((section->flags & SHF_EXECINSTR) && !(segment->p_flags & PF_X))
        lacking = "executable";
    else if ((section->flags & SHF_WRITE) && !(segment->p_flags & PF_W))
        lacking = "writable";
    if (lacking)
        check_report(check, RULE_SEGMENT_PERMISSIONS, object->name,
                     "%s is %s, but segment %td, which loads it, is not", section->name, lacking,
                     segment - object->elf.segments.items)
            ->fix = "correct the segment's FLAGS in the linker script";
}

/* Both lists are in order of address, so one walk pairs them. */
static void sections_in_segments(struct check *check, const struct code_object *object)
{
    const Elf64_Phdr *segment = object->elf.segments.items;
    const Elf64_Phdr *end = segment + object->elf.segments.count;
    FOR_EACH (each, object->elf.by_address) {
        const struct section *section = *each;
        if (section->flags & SHF_TLS)
            continue;
        while (segment < end &&
               (segment->p_type != PT_LOAD || segment_end(segment) <= section->address))
            segment++;
        if (segment == end || !segment_loads(segment, section)) {
            check_report(check, RULE_SEGMENT_MISPLACED, object->name,
                         "no PT_LOAD puts all of %s at its address, %#" PRIx64, section->name,
                         section->address)
                ->fix = "link it again with ld.lld -shared, and check any linker script";
            return;
        }
        segment_permissions(check, object, segment, section);
    }
}

void validate_placement(struct check *check, const struct code_object *object)
{
    FOR_EACH (kernel, object->kernels)
        kernel_misaligned(check, kernel);
    FOR_EACH (kernel, object->stray_descriptors)
        kernel_misaligned(check, kernel);
    if (!elf_is_relocatable(&object->elf) && segments_are_sound(check, object))
        sections_in_segments(check, object);
}
