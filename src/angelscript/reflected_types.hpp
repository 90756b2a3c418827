#pragma once

#include "angelscript/preprocessor.hpp"
#include "engine/reflection.hpp"

namespace uthunk::angelscript {

// The engine's types as they are when this is made. Use it on the game thread, and within one frame.
class ReflectedTypes final : public EngineTypes {
public:
    ReflectedTypes();
    const KnownType* find(std::string_view name) override;

private:
    struct Entry {
        engine::Object object;
        KnownType type = {}; // filled in on first use
    };

    std::map<std::string, Entry, std::less<>> entries_;
};

} // namespace uthunk::angelscript
