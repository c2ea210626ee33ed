// Lets tests take the float forms through any states and numbers of limbs, where the walk would choose both.
#include "bindings.hpp"
#include "network/problem.hpp"
#include "network/running_sum.hpp"
#include "network/twins.hpp"
#include "testing/form_snapshot.hpp"

namespace polyregions {
namespace {

// How a dense layer after a stage is summed. The last two are a RunningSum's.
enum class Summing { in_limbs, at_once, unit_by_unit };

class FormTrial {
 public:
  explicit FormTrial(const Problem& problem)
      : problem_(problem),
        model_(problem.model),
        kernels_(select_kernels(model_.size(), true)),
        states_(model_.units() + 8),
        forms_(model_, kernels_, states_.data()),
        twins_(model_, forms_),
        sums_(model_.nodes.size()) {
    for (int stage = 0; stage < int(model_.stages.size()); ++stage) {
      if (const int node = RunningSum::node_after(model_, stage); node != Node::kNone)
        sums_[node].emplace(model_, node, forms_, kernels_, true);
    }
  }

  // The nodes take the `limbs` in turn. False if it was interrupted, which the poll after `polls` others
  // does.
  bool update(const std::vector<State>& pattern, const std::vector<int>& limbs, Summing summing, int polls) {
    if (limbs.empty() || std::ranges::min(limbs) < 1 || std::ranges::max(limbs) > kMostLimbs)
      throw py::value_error("no such numbers of limbs");
    std::ranges::copy(model_.states_of(pattern), states_.begin());
    struct Stopped {};
    const InterruptScope scope([&] {
      if (polls-- == 0) throw Stopped{};
    });
    try {
      for (int node = 0; node < int(sums_.size()); ++node) {
        if (sums_[node] && summing != Summing::in_limbs) {
          run_sum(*sums_[node], summing == Summing::unit_by_unit);
        } else {
          forms_.update(node, limbs[node % limbs.size()]);
        }
      }
    } catch (const Stopped&) {
      return false;
    }
    return true;
  }

  // The two ways in which a node's forms are written from outside. The first writes wrong ones.
  void overwrite(int node) { forms_.overwrite(node)[0] = 12345; }
  void round_from_exact(int node) {
    ExactForms exact(problem_.scales, states_.data());
    forms_.round_from_exact(node, exact, problem_.scales[node].scale);
  }

  // Exchanges the second limb of each coefficient with the last, which changes neither sums nor errors.
  void swap_limbs(int node) {
    const LimbTable table = forms_.limb_table(node);
    const size_t count = size_t(table.size) * table.width;
    std::swap_ranges(&limb_at(table, 1, 0, 0), &limb_at(table, 1, 0, 0) + count,
                     &limb_at(table, table.limbs - 1, 0, 0));
  }

  // For each node, all its forms.
  std::vector<std::vector<FormSnapshot>> snapshots() {
    ExactForms exact(problem_.scales, states_.data());
    std::vector<std::vector<FormSnapshot>> nodes(model_.nodes.size());
    for (int node = 0; node < int(nodes.size()); ++node) {
      const LimbTable table = forms_.limb_table(node);
      for (int form = 0; form < table.width; ++form)
        nodes[node].push_back(form_snapshot(table, form, exact.row(node, form), problem_.scales[node].scale));
    }
    return nodes;
  }

  // Each (node, a, b, r) for which Twins finds that form a is r times form b.
  std::vector<std::tuple<int, int, int, Rational>> twins() {
    std::vector<std::tuple<int, int, int, Rational>> found;
    for (int node = int(model_.nodes.size()); node-- > 0;) {
      for (int a = 0; a < model_.nodes[node].width; ++a) {
        for (int b = 0; b < a; ++b) {
          if (const auto ratio = twins_.ratio(node, a, b)) found.emplace_back(node, a, b, ratio->exact());
        }
      }
    }
    return found;
  }

 private:
  void run_sum(RunningSum& sum, bool unit_by_unit) {
    const Stage& stage = model_.stages[model_.nodes[sum.node()].depth - 1];
    const State* states = &states_[stage.first_unit];
    const std::vector<uint8_t> open(stage.stride() / 8, unit_by_unit ? 0xff : 0);
    RunningSum::Prefix prefix = sum.begin(states, open.data());
    for (int unit = 0; unit_by_unit && unit < stage.units; ++unit) sum.decide(unit, states[unit], prefix);
    sum.finish(prefix);
  }

  const Problem& problem_;
  const Model& model_;
  const Kernels& kernels_;
  std::vector<State> states_;
  FloatForms forms_;
  Twins twins_;
  std::vector<std::optional<RunningSum>> sums_;  // by node
};

}  // namespace

void register_form_trials(py::module_& module) {
  py::enum_<Summing>(module, "Summing")
      .value("in_limbs", Summing::in_limbs)
      .value("at_once", Summing::at_once)
      .value("unit_by_unit", Summing::unit_by_unit);
  py::class_<FormTrial>(module, "FormTrial")
      .def(py::init<const Problem&>(), py::keep_alive<1, 2>())
      .def("update", &FormTrial::update, FloatGuard())
      .def("overwrite", &FormTrial::overwrite)
      .def("round_from_exact", &FormTrial::round_from_exact, FloatGuard())
      .def("swap_limbs", &FormTrial::swap_limbs)
      .def("snapshots", &FormTrial::snapshots, FloatGuard())
      .def("twins", &FormTrial::twins, FloatGuard());
}

}  // namespace polyregions
