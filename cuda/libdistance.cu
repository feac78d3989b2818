// The exact Euclidean distance transform.
//
// Columns are packed into words of 32 rows, and each word learns the nearest site above and below.
// That gives g(k), the vertical distance in column k, for any row in a few instructions. A row's
// squared distance at x is then x² + the minimum over k of f(k) - 2xk, where f(k) = g(k)² + k².
//
// Volumes, signed maps and labels take the same steps along any axes, in axes.cuh, sides.cuh and
// lines.cuh.
//
// In a batch, each kernel's last grid dimension is the image.
#include "distance/columns.cuh"
#include "distance/lines.cuh"
#include "distance/rows.cuh"
