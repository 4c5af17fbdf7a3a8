#include "harness/host_tasks.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <thread>

namespace nodebench {
namespace {

using Deadline = std::chrono::steady_clock::time_point;
using Texts = std::map<int, std::string>;

bool becomes_readable(int socket, Deadline deadline) {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Deadline::clock::now());
  pollfd wanted{.fd = socket, .events = POLLIN};
  return poll(&wanted, 1, std::max(0, static_cast<int>(left.count()))) > 0;
}

/// Any user of the host could take the name, or call it.
bool is_ours(int socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

void tell(int socket, const std::string& line) {
  send(socket, line.data(), line.size(), MSG_NOSIGNAL);
}

std::string line_of(const Texts& texts) { return nlohmann::json(texts).dump() + '\n'; }

/// Adds the texts of one line, and returns whether it came.
bool hear(int socket, Deadline deadline, Texts& texts) {
  std::string line;
  while (!line.ends_with('\n')) {
    std::array<char, 4096> piece{};
    const ssize_t bytes =
        becomes_readable(socket, deadline) ? read(socket, piece.data(), piece.size()) : 0;
    if (bytes <= 0) return false;
    line.append(piece.data(), bytes);
  }
  texts.merge(nlohmann::json::parse(line).get<Texts>());
  return true;
}

}  // namespace

std::unique_ptr<HostTasks> HostTasks::join() {
  const auto place = current_neighbourhood();
  return place ? std::make_unique<HostTasks>(*place, std::chrono::seconds(place->patience))
               : nullptr;
}

HostTasks::HostTasks(const Neighbourhood& place, std::chrono::milliseconds patience)
    : place_(place), patience_(patience) {
  // A name that starts with a zero is no file, and goes when its socket does.
  sockaddr_un name{.sun_family = AF_UNIX};
  ("nodebench-" + place.launch).copy(name.sun_path + 1, sizeof name.sun_path - 1);
  const auto* address = reinterpret_cast<const sockaddr*>(&name);
  const Deadline deadline = Deadline::clock::now() + patience;
  while (!relays_ && Deadline::clock::now() < deadline) {
    const int own = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (connect(own, address, sizeof name) == 0 && is_ours(own)) {
      sockets_ = {own};
      return;
    }
    relays_ = bind(own, address, sizeof name) == 0 && listen(own, place.count) == 0;
    while (relays_ && std::ssize(sockets_) + 1 < place.count && becomes_readable(own, deadline)) {
      const int other = accept4(own, nullptr, nullptr, SOCK_CLOEXEC);
      if (other < 0) break;
      if (is_ours(other)) {
        sockets_.push_back(other);
      } else {
        close(other);
      }
    }
    close(own);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

HostTasks::~HostTasks() {
  for (const int socket : sockets_) close(socket);
}

double HostTasks::max(double value) {
  for (const std::string& text : all_gather(fmt::format("{}", value))) {
    if (!text.empty()) value = std::max(value, std::stod(text));
  }
  return value;
}

std::vector<std::string> HostTasks::all_gather(const std::string& text) {
  Texts texts{{rank(), text}};
  if (!relays_ && !sockets_.empty()) tell(sockets_.front(), line_of(texts));
  // The one that relays gives up first, so that the others go on together.
  const Deadline deadline = Deadline::clock::now() + patience_ * (relays_ ? 12 : 24);
  std::erase_if(sockets_,
                [&](int socket) { return !hear(socket, deadline, texts) && close(socket) == 0; });
  if (relays_) {
    const std::string line = line_of(texts);
    for (const int socket : sockets_) tell(socket, line);
  }
  is_whole_ = std::ssize(texts) == size();
  std::vector<std::string> all(std::max(size(), rank() + 1));
  for (int task = 0; task < std::ssize(all); ++task) all[task] = texts[task];
  return all;
}

}  // namespace nodebench
