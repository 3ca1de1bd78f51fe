// Filters a block of samples. The window carries over from one block to the next.
#include "fir.h"

void fir(hls::stream<sample> &in, const sample weights[TAPS], hls::stream<sample> &out) {
  static sample window[TAPS];
  for (int n = 0; n < BLOCK; n++) {
    for (int i = TAPS - 1; i > 0; i--) {
#pragma HLS unroll
      window[i] = window[i - 1];
    }
    window[0] = in.read();
    ap_fixed<36, 8> sum = 0;
    for (int i = 0; i < TAPS; i++)
      sum += window[i] * weights[i];
    out.write(sum);
  }
}
