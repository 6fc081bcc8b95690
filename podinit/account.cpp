// Gives the SSH programs a root account of our own, whatever the image's /etc holds or lacks.
#include <grp.h>
#include <pwd.h>
#include <shadow.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "protocol/pod_contract.hpp"

namespace {

char* text(const char* constant) { return const_cast<char*>(constant); }

bool shell_listed = false;

}  // namespace

extern "C" {

// The SSH server is given the folder of the authorised keys as its HOME.
passwd* getpwuid(uid_t uid) {
  static passwd root;
  const char* home = std::getenv("HOME");
  root = {.pw_name = text("root"),
          .pw_passwd = text("x"),
          .pw_gecos = text("root"),
          .pw_dir = text(home == nullptr ? "/" : home),
          .pw_shell = text(sublet::protocol::pod::kLogin)};
  return uid == 0 ? &root : nullptr;
}

passwd* getpwnam(const char* name) {
  return std::strcmp(name, "root") == 0 ? getpwuid(0) : nullptr;
}
spwd* getspnam(const char*) { return nullptr; }
group* getgrnam(const char*) { return nullptr; }
group* getgrgid(gid_t) { return nullptr; }
int initgroups(const char*, gid_t group) { return setgroups(1, &group); }

void setusershell() { shell_listed = false; }
void endusershell() { shell_listed = false; }
char* getusershell() {
  if (shell_listed) return nullptr;
  shell_listed = true;
  return text(sublet::protocol::pod::kLogin);
}
}
