// `host WORK SIZE` does a kernel's work as a plain loop, and prints the milliseconds of CPU time that the loop took.
// It leaves the kernel's arguments in 0.bin, 1.bin and so on, of which the first is the right result.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { HEAD = 64, RUN = 4096 };

static void save(int argument, const void *data, size_t bytes) {
  char name[16];
  snprintf(name, sizeof name, "%d.bin", argument);
  FILE *file = fopen(name, "wb");
  if (!file || fwrite(data, 1, bytes, file) != bytes || fclose(file)) exit(1);
}

// The numbers are eighths, so that sums are exact in any order, and a half holds them.
static float *input(int argument, int count, int is_half) {
  float *values = malloc(count * sizeof *values);
  _Float16 *halves = malloc(count * sizeof *halves);
  for (int at = 0; at < count; at++) halves[at] = values[at] = (rand() % 33 - 16) / 8.0f;
  is_half ? save(argument, halves, count * sizeof *halves) : save(argument, values, count * sizeof *values);
  free(halves);
  return values;
}

static void product(float *out, const float *a, const float *b, int n) {
  for (int row = 0; row < n; row++)
    for (int column = 0; column < n; column++) {
      float sum = 0;
      for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
      out[row * n + column] = sum;
    }
}

static void reduction(float *out, const float *in, int runs) {
  for (int run = 0; run < runs; run++) {
    float sum = 0;
    for (int at = 0; at < RUN; at++) sum += in[run * RUN + at];
    out[run] = sum;
  }
}

static void collatz(unsigned *out, const unsigned *in, int n) {
  for (int at = 0; at < n; at++) {
    unsigned steps = 0;
    for (unsigned value = in[at]; value > 1; steps++) value = value % 2 ? 3 * value + 1 : value / 2;
    out[at] = steps;
  }
}

static void attention(float *out, const float *queries, const float *keys, const float *values, int n) {
  float *scores = malloc(n * sizeof *scores);
  for (int row = 0; row < n; row++) {
    float highest = -INFINITY, total = 0;
    for (int key = 0; key < n; key++) {
      float sum = 0;
      for (int at = 0; at < HEAD; at++) sum += queries[row * HEAD + at] * keys[key * HEAD + at];
      highest = fmaxf(highest, scores[key] = sum / 8);
    }
    for (int key = 0; key < n; key++) total += scores[key] = expf(scores[key] - highest);
    for (int at = 0; at < HEAD; at++) {
      float sum = 0;
      for (int key = 0; key < n; key++) sum += scores[key] * values[key * HEAD + at];
      out[row * HEAD + at] = sum / total;
    }
  }
  free(scores);
}

// Runs a statement that fills `out` with so many words.
#define MEASURE(words, statement)                                 \
  do {                                                            \
    void *out = calloc(words, 4);                                 \
    clock_t start = clock();                                      \
    statement;                                                    \
    printf("%f\n", (clock() - start) * 1000.0 / CLOCKS_PER_SEC);  \
    save(0, out, (words) * 4);                                    \
  } while (0)

int main(int count, char **arguments) {
  if (count != 3) return 2;
  const char *work = arguments[1];
  int n = atoi(arguments[2]);
  if (strstr(work, "product")) {
    int is_half = !strcmp(work, "half_product");
    float *a = input(1, n * n, is_half), *b = input(2, n * n, is_half);
    MEASURE(n * n, product(out, a, b, n));
  } else if (!strcmp(work, "reduction")) {
    float *in = input(1, n * RUN, 0);
    MEASURE(n, reduction(out, in, n));
  } else if (!strcmp(work, "collatz")) {
    unsigned *in = malloc(n * sizeof *in);
    // No start below 100,000 climbs past 32 bits.
    for (int at = 0; at < n; at++) in[at] = rand() % 100000;
    save(1, in, n * sizeof *in);
    MEASURE(n, collatz(out, in, n));
  } else if (!strcmp(work, "attention")) {
    float *queries = input(1, n * HEAD, 1), *keys = input(2, n * HEAD, 1), *values = input(3, n * HEAD, 1);
    MEASURE(n * HEAD, attention(out, queries, keys, values, n));
  } else {
    return 2;
  }
}
