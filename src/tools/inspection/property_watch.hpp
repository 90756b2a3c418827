#pragma once

// Finds out which function changes a property, by looking at it whenever any function starts or ends. Game
// thread only.

#include "tools/inspection/bystander.hpp"

namespace uthunk::inspection {

class PropertyWatch {
public:
    // Gets the function that was running, or null for none. It may destroy any watch.
    using Listener = std::function<void(const plan::Function*)>;

    // Throws if the object has no such property.
    PropertyWatch(engine::Object object, std::string_view name, Listener listener);
    PropertyWatch(const PropertyWatch&) = delete;
    PropertyWatch& operator=(const PropertyWatch&) = delete;
    ~PropertyWatch();

    [[nodiscard]] const std::string& name() const { return field_.name; }

    // For the changes that no function has seen. Call it once a frame.
    static void check_all();

private:
    struct Registry;

    static Registry& registry();
    static void look(const plan::Function* running, const plan::Function* caller, const std::byte* result);

    // Also takes the present value as the one to compare with.
    bool has_changed();

    engine::Handle object_;
    plan::Field field_;
    std::string last_;
    std::string present_;
    Listener listener_;
    bool is_telling_ = false;
};

} // namespace uthunk::inspection
