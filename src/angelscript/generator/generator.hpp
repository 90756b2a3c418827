#pragma once

// The reflected types of one mod's scripts, from one compilation to the next.

#include "angelscript/compiler/program.hpp"
#include "angelscript/generator/changes.hpp"

namespace uthunk::angelscript {

class Components;
class ScriptBody;

class ClassGenerator {
public:
    // Every type that it has ever made.
    [[nodiscard]] const std::set<const void*>& made_types() const { return ever_made_; }

    // Compares the program with what the engine has, and changes nothing.
    [[nodiscard]] Changes set_up(Program& program) const;
    // Tells the program of the types that the engine has, other than those named.
    void share_types(Program& program, const std::set<std::string, std::less<>>& except) const;

    // The functions run the program from now on, which must last until the next of these three calls.
    void perform_soft_reload(Program& program);
    // Also makes the stale types anew, and replaces their instances.
    void perform_full_reload(Program& program, const Changes& changes);
    void unload();

private:
    struct Made {
        engine::Object reflected;
        const Components* components = nullptr; // these two of a class
        std::map<std::string, ScriptBody*> bodies = {};
    };

    void make_value_type(ValueType& type);
    void make_class(Program& program, ValueType& type);
    void point_functions_at(Program& program);
    // Gives each its object, with the values of its class.
    void place_assets(Program& program);
    void make_assets(Program& program);

    Versions versions_;
    std::map<std::string, Made, std::less<>> made_;
    std::set<const void*> ever_made_;
    std::map<std::string, engine::Object> assets_; // which are kept from the collector
};

} // namespace uthunk::angelscript
