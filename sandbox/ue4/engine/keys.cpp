#include "ue4/engine/keys.hpp"

#include "common/schema/declarer.hpp"

#include <algorithm>

namespace sandbox {
namespace {

struct KeyEvent {
    FName key;
    bool is_down;

    bool operator==(const KeyEvent&) const = default;
};

Immortal<std::vector<FName>> keys_down;
Immortal<std::vector<KeyEvent>> waiting_events;
Immortal<std::vector<KeyEvent>> events_of_frame;

bool is_wheel(FName key) {
    return key == make_name("MouseScrollUp") || key == make_name("MouseScrollDown");
}

void hold_key(FName key, bool is_down) {
    std::erase(keys_down.value, key);
    if (is_down && !is_wheel(key)) {
        keys_down->push_back(key);
    }
}

} // namespace

// Mods look some of them up without adding them.
void register_key_names() {
    std::string_view names =
        "Tilde Insert Delete Home End PageUp PageDown F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12 "
        "MouseScrollUp MouseScrollDown";
    while (!names.empty()) {
        make_name(take_until(names, " "));
    }
}

void input_key(FName key, bool is_down) {
    const auto last =
        std::ranges::find(waiting_events->rbegin(), waiting_events->rend(), key, &KeyEvent::key);
    if (is_down != (last != waiting_events->rend() ? last->is_down : is_key_down(key))) {
        waiting_events->push_back({key, is_down});
        if (is_wheel(key)) {
            waiting_events->push_back({key, false});
        }
    }
}

void set_key_down(FName key, bool is_down) {
    input_key(key, is_down);
    hold_key(key, is_down);
}

void process_input() {
    events_of_frame->clear();
    events_of_frame->swap(waiting_events.value);
    for (const auto& [key, is_down] : events_of_frame.value) {
        hold_key(key, is_down);
    }
}

bool is_key_down(FName key) {
    return std::ranges::count(keys_down.value, key) != 0;
}

bool was_key_pressed(FName key) {
    return std::ranges::count(events_of_frame.value, KeyEvent{key, true}) != 0;
}

bool was_key_released(FName key) {
    return std::ranges::count(events_of_frame.value, KeyEvent{key, false}) != 0;
}

} // namespace sandbox
