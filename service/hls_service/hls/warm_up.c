/* A program whose evaluation needs every compiled part of the back end, and the runtime. */
int main(void)
{
    int numbers[32] = {0};
    return numbers[0];
}
