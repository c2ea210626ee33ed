// Moves one feature against a backdrop, where 64 places on a line are counted for the price of one.
#pragma once

#include "extremal/dice.hpp"
#include "extremal/guide.hpp"

namespace polyregions {

class Slider {
 public:
  Backdrop backdrop;

  // Takes the row of the feature that the backdrop lacks, and fits the directions to it. They change little
  // at the points near the feature's wall, which hem it in. So a long thin room is as easy as a round one.
  void hold(std::span<double> row, Dice& dice);
  // Moves the row in a random direction. Each `temperature` regions more make a place e times as likely.
  void slide(double temperature, Dice& dice);

 private:
  void choose_direction(Dice& dice);

  std::span<double> row_;
  std::vector<double> gaps_,
      slopes_;                       // at each point: by how much the feature wins, and how fast that changes
  std::vector<double> coordinates_;  // of the points, one coordinate after another
  std::vector<double> metric_;       // its Cholesky factor
  std::vector<double> direction_;
  std::vector<uint64_t> wins_;  // at each point, a bit for each place
};

}  // namespace polyregions
