/* A stand-in for the HIP runtime. It prints what a program registers when it really starts. */
#include <stdio.h>

static void *handle;

void **__hipRegisterFatBinary(void *wrapper)
{
    handle = wrapper;
    return &handle;
}

void __hipRegisterFunction(void **module, void *stub, char *function, char *name)
{
    printf("kernel %s\n", name);
}

void __hipRegisterVar(void **module, void *shadow, char *variable, char *name)
{
    printf("variable %s\n", name);
}

void __hipRegisterManagedVar(void **module, void *pointer, void *value, char *name)
{
    printf("variable %s\n", name);
}

void __hipRegisterSurface(void **module, void *shadow, char *variable, char *name)
{
    printf("variable %s\n", name);
}

void __hipRegisterTexture(void **module, void *shadow, char *variable, char *name)
{
    printf("variable %s\n", name);
}

void __hipUnregisterFatBinary(void)
{
}
void __hipPopCallConfiguration(void)
{
}
void hipLaunchKernel(void)
{
}
