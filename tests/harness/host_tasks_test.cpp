#include "harness/host_tasks.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <future>

namespace nodebench {
namespace {

using namespace std::chrono_literals;

Neighbourhood task(int index, int count) {
  return {index, count, "test-" + std::to_string(getpid())};
}

TEST(HostTasks, GoOnWithoutOneThatHasEnded) {
  const auto take_part = [](int index) {
    HostTasks tasks(task(index, 3), 60s);
    EXPECT_EQ(tasks.max(index), 2);
    EXPECT_TRUE(tasks.is_whole());
    if (index == 2) return;
    EXPECT_LE(tasks.max(index), 1);
    EXPECT_FALSE(tasks.is_whole());
  };
  auto second = std::async(std::launch::async, take_part, 1);
  auto third = std::async(std::launch::async, take_part, 2);
  take_part(0);
  second.get();
  third.get();
}

TEST(HostTasks, DoNotWaitForGoodForOneThatNeverComes) {
  HostTasks tasks(task(1, 2), 20ms);
  EXPECT_EQ(tasks.all_gather("mine"), (std::vector<std::string>{"", "mine"}));
  EXPECT_FALSE(tasks.is_whole());
}

}  // namespace
}  // namespace nodebench
