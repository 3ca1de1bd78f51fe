// Compares the filter with one in floating point.
#include <cmath>
#include <fstream>
#include <iostream>
#include <vector>

#include "fir.h"

int main() {
  sample weights[TAPS];
  std::ifstream file("weights.txt");
  for (sample &weight : weights)
    file >> weight;
  if (!file)
    return 2;

  std::vector<double> history(TAPS);
  hls::stream<sample> in, out;
  double worst = 0;
  for (int block = 0; block < 3; block++) {
    for (int n = 0; n < BLOCK; n++) {
      sample value = std::sin(0.3 * history.size());
      history.push_back(value.to_double());
      in << value;
    }
    fir(in, weights, out);
    for (size_t n = history.size() - BLOCK; n < history.size(); n++) {
      double exact = 0;
      for (int i = 0; i < TAPS; i++)
        exact += history[n - i] * weights[i].to_double();
      worst = std::max(worst, std::abs(out.read().to_double() - exact));
    }
  }
  std::cout << "largest error: " << worst << "\n";
  return worst > 1e-4;
}
