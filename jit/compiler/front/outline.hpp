#pragma once

#include "jit/compiler/front/translator.hpp"

namespace uthunk::jit::compiler {

// A path's values, apart from their types and what computes them.
struct Translator::Outline {
    struct Leaf {
        Value* value;
        int slot; // -1 within an unmade value
        bool is_local;
    };

    explicit Outline(LuaStack& lua) {
        lua.compact();
        std::vector<bool> is_local(lua.slots.size());
        for (const Frame& frame : lua.frames) {
            shape.insert(shape.end(), {frame.function, frame.open_top, frame.is_tail_call});
            const int end =
                frame.base() + frame.context->analysis().local_counts[static_cast<std::size_t>(frame.pc)];
            std::fill(is_local.begin() + frame.function,
                      is_local.begin() + std::min(end, static_cast<int>(is_local.size())), true);
        }
        for (const ToClose& variable : lua.to_close) {
            shape.insert(shape.end(), {variable.slot, reinterpret_cast<std::int64_t>(variable.metatable)});
        }
        for (std::size_t slot = 0; slot < lua.slots.size(); ++slot) {
            add(lua.slots[slot], static_cast<int>(slot), is_local[slot]);
        }
        for (Unmade& object : lua.unmade) {
            shape.insert(shape.end(), {reinterpret_cast<std::int64_t>(object.recipe), object.array_size,
                                       object.hash_size, std::ssize(object.fields)});
            for (Unmade::Field& field : object.fields) {
                shape.insert(shape.end(),
                             {field.key.types.bits(), static_cast<std::int64_t>(field.key.payload)});
                add(field.value, -1, false);
            }
            shape.push_back(object.metatable.types.bits());
            add(object.metatable, -1, false);
        }
    }

    void add(Value& value, int slot, bool is_local) {
        if (!value.types.empty()) {
            shape.insert(shape.end(), {slot, value.unmade});
        }
        if (value.is_real()) {
            leaves.push_back({&value, slot, is_local});
        }
    }

    // A temporary is soon gone, so a version for each of its types costs little code.
    [[nodiscard]] std::vector<std::int64_t> shape_with_types() const {
        std::vector<std::int64_t> typed = shape;
        for (const Leaf& leaf : leaves) {
            typed.push_back(leaf.is_local ? 0 : leaf.value->types.bits());
        }
        return typed;
    }

    std::vector<std::int64_t> shape;
    std::vector<Leaf> leaves;
};

} // namespace uthunk::jit::compiler
