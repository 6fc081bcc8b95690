// The programs that the one file answers as.
#pragma once

#include <functional>
#include <utility>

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
// Process 1 of a VM's container.
int run_vm();

// What the two inits share.
void tell_agent(const std::string& line);
pid_t spawn(const std::function<void()>& become);
bool is_from_outside(int socket);
// Moves keystrokes to `typed`, and has the terminal obey {"columns": N, "rows": N}.
void take_messages(std::string& received, std::string& typed, int terminal);

}  // namespace podinit
