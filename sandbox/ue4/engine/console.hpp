// The console: a command is offered to the viewport, and then to the player's objects.
#pragma once

#include "ue4/engine/object.hpp"

namespace sandbox {

// Without a controller, as on a dedicated server, it is offered to the game mode and the game instance.
void run_console_command(UObject* controller, const FString& line);

// Whether the viewport has a console, and the key is one of those that open it.
bool opens_console(FName key);

// What commands have printed since the last call, a line for each message.
FString take_console_output();

} // namespace sandbox
