// The widgets in the viewport. As in a game, what is shown is a copy that is built when a widget comes onto
// the screen: writing a property afterwards changes nothing, and only the widget's setters reach the copy.
#pragma once

#include "ue4/engine/object.hpp"

#include <string>
#include <vector>

namespace sandbox {

// The collector keeps these, and nulls the entries of destroyed ones.
TArray<UObject*>& screen_widgets();

// Gives a user widget its tree if it has none, and raises OnInitialized then.
void initialize_widget(UObject* widget);

// False without a viewport, and for a widget that is shown already, has a parent or belongs to no world.
bool add_to_screen(UObject* widget, int z_order);
bool is_on_screen(const UObject* widget);
void clear_screen();

// Returns the new slot, or null. A widget leaves its earlier parent.
UObject* add_child(UObject* panel, UObject* widget);
std::vector<UObject*> children_of(const UObject* panel);
UObject* parent_of(const UObject* widget);
void remove_from_parent(UObject* widget); // Or from the screen.

// After a setter.
void refresh_text(const UObject* widget);
void refresh_visibility(const UObject* widget);
bool is_visible(const UObject* widget);               // False unless it is built.
const std::string* shown_text(const UObject* widget); // Null unless it is built.

// From the back to the front, and in the order of each tree.
std::vector<std::string> texts_on_screen();

} // namespace sandbox
