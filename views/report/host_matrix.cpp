// The links of `mpi_bench --matrix`, which are in the context since a row is a whole stage.

#include <nlohmann/json.hpp>

#include "views/report/chart.hpp"

namespace nodebench::report {

Plot host_matrix(const Definition& definition, const Input& input) {
  Plot plot;
  for (std::size_t machine = 0; machine < input.machines.size(); ++machine) {
    read_context(input.machines[machine], "/mpi/matrix/" + definition.survey,
                 [&](const Json& survey) {
                   for (const Json& link : survey.at("links")) {
                     const double value = link.at(2);
                     Point point{.machine = machine, .row = link.at(0), .column = link.at(1)};
                     point.values[survey.at("counter")] = {value, value, value};
                     plot.points.push_back(point);
                     std::swap(point.row, point.column);
                     plot.points.push_back(point);
                   }
                 });
  }
  return plot;
}

}  // namespace nodebench::report
