// Fills the metadata with arguments of many kinds.
__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void blend(global float4 *out, constant int *table, local char *tile, short scale,
                  read_only image2d_t image, sampler_t sampler)
{
    tile[*table] = scale;
    *out = tile[scale];
}
