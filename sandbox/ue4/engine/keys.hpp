// The first player's keys. A key is any name, so those of a gamepad and of the mouse are keys too.
#pragma once

#include "ue4/engine/object.hpp"

namespace sandbox {

void register_key_names();

// The controller learns of it at the start of the next world frame. The wheel's keys are released at once.
void input_key(FName key, bool is_down);
void set_key_down(FName key, bool is_down); // The same, but is_key_down() knows of it now.
void process_input();

bool is_key_down(FName key);
// From the start of that frame until the start of the next.
bool was_key_pressed(FName key);
bool was_key_released(FName key);

} // namespace sandbox
