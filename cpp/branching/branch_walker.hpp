// Branch and bound on any unit, as a search that the driver can run. docs/methods.md describes it.
#pragma once

#include "branching/quest.hpp"
#include "branching/tasks.hpp"
#include "search/walk.hpp"

namespace polyregions {

// Whether the model has only rectifiers, on a bounded box, with numbers of usual sizes.
bool can_branch(const Model& model);

// Runs the walk's tasks with a quest for each thread. They must agree about the objectives.
void branch_and_bound(Walk& walk, const std::function<std::unique_ptr<Quest>()>& make_quest);

// Where each objective is an alternative: the greatest bound of each in the walk's tasks, without searching
// them. Where a task has none yet, one pass through the network gives it.
std::vector<double> bounds_of_tasks(const Walk& walk, std::span<const Objective> objectives);

}  // namespace polyregions
