/* A peer for the benchmarks: comgr parses each file's metadata, and counts the kernels. */
#include <amd_comgr.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static void require(int holds, const char *path)
{
    if (!holds) {
        fprintf(stderr, "%s: cannot read its metadata\n", path);
        exit(1);
    }
}

static size_t count_kernels(const char *path, const char *bytes, size_t size)
{
    amd_comgr_data_t data;
    amd_comgr_metadata_node_t root;
    amd_comgr_metadata_node_t kernels;
    size_t count = 0;
    require(!amd_comgr_create_data(AMD_COMGR_DATA_KIND_EXECUTABLE, &data) &&
                !amd_comgr_set_data(data, size, bytes) &&
                !amd_comgr_get_data_metadata(data, &root) &&
                !amd_comgr_metadata_lookup(root, "amdhsa.kernels", &kernels) &&
                !amd_comgr_get_metadata_list_size(kernels, &count),
            path);
    amd_comgr_destroy_metadata(kernels);
    amd_comgr_destroy_metadata(root);
    amd_comgr_release_data(data);
    return count;
}

int main(int argc, char **argv)
{
    size_t total = 0;
    for (int i = 1; i < argc; i++) {
        struct stat status = {0};
        int fd = open(argv[i], O_RDONLY);
        require(fd >= 0 && fstat(fd, &status) == 0, argv[i]);
        size_t size = (size_t)status.st_size;
        char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
        require(bytes != MAP_FAILED, argv[i]);
        total += count_kernels(argv[i], bytes, size);
        munmap(bytes, size);
        close(fd);
    }
    printf("%zu kernels\n", total);
    return 0;
}
