#include "common/units.hpp"
#include "membw/plan.hpp"

int main(int argc, char** argv) {
  using namespace nodebench;
  using membw::Scope;
  using membw::Type;
  membw::Options options;
  const Flags flags{
      list_flag("--type", "f32|f64", "Element type; default f64", options.types,
                one_of<Type>({{"f32", Type::f32}, {"f64", Type::f64}})),
      value_flag("--size", "SIZE", "Of each array; default at least 4 times the cache in use",
                 options.size, parse_size),
      list_flag(
          "--scope", "node|socket|core", "Which threads measure; default node", options.scopes,
          one_of<Scope>({{"node", Scope::node}, {"socket", Scope::socket}, {"core", Scope::core}})),
  };
  return run_suite({.command = {"membw", "Memory bandwidth of STREAM-style kernels.", flags},
                    .plan = [&](const Setup& setup) { return membw::plan(options, setup); }},
                   argc, argv);
}
