// The programs that the one file answers as.
#pragma once

#include "surroundings.hpp"

namespace podinit {

// Process 1: keeps the SSH and terminal servers up, runs the pod's command once, and reaps
// children.
int run_init();
// The shell of every SSH session: no arguments, or "-c" and a command.
int run_login(const Strings& arguments);
// The init listens before anything of the image has run, and keeps a child serving.
int listen_for_terminals();
void serve_terminals(int listener);

}  // namespace podinit
