// What an image says about how it is run, and whether this node can run it.
#pragma once

#include "protocol/node_link.hpp"

namespace sublet::agent {

// As `podman image inspect` prints them.
struct ImageConfig {
  std::vector<std::string> Env;
  std::vector<std::string> Entrypoint;
  std::vector<std::string> Cmd;
  std::string User;
  std::string WorkingDir;
};
SUBLET_RECORD(ImageConfig, Env, Entrypoint, Cmd, User, WorkingDir)

struct Image {
  std::string Id;
  std::vector<std::string> RepoTags;
  std::string Architecture;
  ImageConfig Config;
};
SUBLET_RECORD(Image, Id, RepoTags, Architecture, Config)

// The image's own, overridden as `docker run` would.
std::vector<std::string> command_for(const Image& image, const protocol::PodOrder& order);
protocol::Environment environment_for(const Image& image, const protocol::PodOrder& order);

// Refuses an image for another processor, or one that needs a newer CUDA than the driver has.
Result<> check_fits(const Image& image, const protocol::PodOrder& order, Version cuda);

}  // namespace sublet::agent
