// Headers that nearly every file needs, compiled once. No file may rely on them being here.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <boost/describe.hpp>
#include <boost/mp11/algorithm.hpp>
#include <chrono>
#include <condition_variable>
#include <expected>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <thread>
#include <variant>
#include <vector>
