#include "driver/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <stdexcept>

#include "common/signals.hpp"

namespace nodebench::driver {
namespace {

std::vector<char*> environment_for(const Process& process) {
  constexpr std::array launcher_prefixes{"OMPI_COMM_WORLD_", "PMI_",
                                         "PMIX_RANK=",       "PMIX_NAMESPACE=",
                                         "MPI_LOCALNRANKS=", "SLURM_STEP_NUM_TASKS="};
  std::vector<char*> variables;
  for (char** entry = environ; *entry; ++entry) {
    const auto starts = [&](const char* prefix) {
      return std::string_view(*entry).starts_with(prefix);
    };
    if (starts("BENCHMARK_")) continue;  // they would change what a preset measures, and how
    if (!process.alone || std::ranges::none_of(launcher_prefixes, starts))
      variables.push_back(*entry);
  }
  variables.push_back(nullptr);
  return variables;
}

pid_t start(const Process& process) {
  std::vector<std::string> words = process.command;
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  constexpr int create = O_WRONLY | O_CREAT | O_TRUNC;
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, process.out.c_str(), create, 0600);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, process.errors.c_str(), create, 0600);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  const sigset_t none = signal_set({});
  const sigset_t stopping = signal_set({SIGINT, SIGTERM});
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setsigdefault(&attributes, &stopping);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  pid_t child = 0;
  const int error = posix_spawnp(&child, argv[0], &files, &attributes, argv.data(),
                                 environment_for(process).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) {
    throw std::runtime_error(fmt::format("cannot start {}: {}", words[0], std::strerror(error)));
  }
  return child;
}

}  // namespace

Outcome run_process(const Process& process, const std::function<void()>& tick) {
  std::signal(SIGCHLD, SIG_DFL);  // ignored, it would take the exit status with it
  const sigset_t awaited = signal_set({SIGINT, SIGTERM, SIGCHLD});
  pthread_sigmask(SIG_BLOCK, &awaited, nullptr);

  const pid_t child = start(process);
  Outcome outcome;
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    constexpr timespec interval{.tv_sec = 10};
    siginfo_t sender{};
    const int signal = sigtimedwait(&awaited, &sender, &interval);
    if (signal < 0 && errno == EAGAIN && tick) tick();
    if (signal < 0 || signal == SIGCHLD) continue;
    // The terminal's Ctrl-C has reached the child too, and a second signal makes mpirun kill.
    if (sender.si_code != SI_KERNEL) kill(child, SIGTERM);
    outcome.interruption = signal;
  }
  outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return outcome;
}

std::string status_text(const Outcome& outcome) {
  const int signal = outcome.status - 128;
  if (signal <= 0 || signal >= NSIG) return fmt::format("status {}", outcome.status);
  return fmt::format("status {} ({})", outcome.status, strsignal(signal));
}

std::filesystem::path program_path(const std::string& name) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / name;
}

}  // namespace nodebench::driver
