#include <iostream>

#include "command_line.hpp"
#include "signals.hpp"

int main(int argc, char** argv) {
  saltjoin::handle_signals();
  return saltjoin::run_command_line({argv + 1, argv + argc}, {}, std::cerr);
}
