// A preimage as a polyhedral complex.
//
// A wall is a hyperplane of outputs on which some of the target's conditions change. The walls cut each
// region into parts. These meet face to face, as regions do, and the preimage is a union of their faces.
// With strict conditions it is a closure, and has only the shares on which none of those is zero throughout.
#pragma once

#include "questions/target.hpp"
#include "shapes/vertex_names.hpp"

namespace polyregions {

// An output of the model is a multiple, of this sign, of the output `wall`. So the two conditions of a level
// set make one cut, and no arithmetic has to find out that they coincide.
struct Multiple {
  int wall, sign;
};

// Visits the parts that meet the preimage. All that is protected concerns the one on top.
class PartVisitor : public TargetVisitor {
 public:
  // `multiples` has one for each output.
  PartVisitor(const Target& target, const std::vector<Multiple>& multiples);

  void visit(Features& features, Cells& cells) final;

 protected:
  // The face of the part whose outputs lie in one alternative. It may be the whole part.
  struct Share {
    int alternative;
    std::vector<int> vertices;  // and rays, but not only rays
  };

  virtual void visit_part(std::span<const Share> shares) = 0;

  VertexCells& cells() const { return *cells_; }
  bool is_ray(int vertex) const { return cells_->polytope().is_ray(vertex); }
  int walls() const { return int(walls_.size()); }
  int sign(int wall, int vertex) const { return signs_[size_t(vertex) * walls_.size() + wall]; }
  bool allows(int alternative, int wall, int sign) const {
    return sign == 0 || !(forbidden_[alternative][wall] & (sign > 0 ? kPositive : kNegative));
  }
  bool is_equation(int alternative, int wall) const {
    return forbidden_[alternative][wall] == (kPositive | kNegative);
  }
  // For a vertex of a share, and no ray.
  Index number(int vertex, VertexNames& names);

 private:
  static constexpr uint8_t kNegative = 1, kPositive = 2;
  static constexpr Index kUnnamed = ~Index{0};

  void cut(int first_wall, size_t first_live);
  void find_shares(size_t first_live);
  bool is_tied(const Share& share) const;

  std::vector<int> walls_;                       // outputs
  std::vector<std::vector<uint8_t>> forbidden_;  // the signs that each alternative forbids each wall
  std::vector<std::vector<int>> strict_;         // the walls of each alternative's strict conditions
  Features* features_ = nullptr;
  VertexCells* cells_ = nullptr;
  int last_stage_ = 0;
  std::vector<int> live_;  // for each cut on the stack in turn, the alternatives that may meet its part

  std::vector<int8_t> signs_;
  std::vector<Share> shares_;
  std::vector<int> shared_vertices_;
  VertexNamer namer_;
  bool has_started_naming_ = false;
  Indices numbers_, name_;
};

}  // namespace polyregions
