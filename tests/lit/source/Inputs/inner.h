__attribute__((always_inline)) static inline float square(float x)
{
    return x * x + 1;
}

__attribute__((always_inline)) static inline float fold(volatile float *p, int n)
{
    float sum = 0;
    for (int i = 0; i < n; i++) {
        float term = square(p[i]);
        sum += term > 9 ? square(p[i + 1]) : term;
    }
    return sum;
}
