#pragma once

#include "angelscript/preprocessor/preprocessor.hpp"
#include "engine/reflection.hpp"

#include <set>

namespace uthunk::angelscript {

// The engine's types as they are when this is made. Use it on the game thread, and within one frame.
class ReflectedTypes final : public EngineTypes {
public:
    // `hidden` has the addresses of types that are to be left out.
    explicit ReflectedTypes(const std::set<const void*>& hidden = {});
    const KnownType* find(std::string_view name) override;

    void clear() {
        entries_.clear();
        libraries_.clear();
    }

    // Null if there is none.
    [[nodiscard]] engine::Object object(std::string_view name) const;
    // The classes whose static functions are in that namespace.
    [[nodiscard]] std::vector<engine::Class> libraries(std::string_view name);

private:
    struct Entry {
        engine::Object object;
        KnownType type = {}; // filled in on first use
    };

    std::map<std::string, Entry, std::less<>> entries_;
    std::multimap<std::string, engine::Class, std::less<>> libraries_;
};

// Of a class, struct, enum or delegate signature.
std::string script_name(engine::Object type);
// A class's own, and those of the interfaces that it adds.
std::vector<engine::Function> methods_of(engine::Class type);
// "BeginPlay" for "ReceiveBeginPlay".
std::string without_prefix(const std::string& function);

} // namespace uthunk::angelscript
