#ifndef FIR_H
#define FIR_H

#include <ap_fixed.h>
#include <hls_stream.h>

constexpr int TAPS = 16, BLOCK = 64;
using sample = ap_fixed<16, 2, AP_RND, AP_SAT>;

void fir(hls::stream<sample> &in, const sample weights[TAPS], hls::stream<sample> &out);

#endif
