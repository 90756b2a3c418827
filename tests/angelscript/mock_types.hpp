#pragma once

#include "angelscript/preprocessor/preprocessor.hpp"

namespace uthunk::angelscript {

class MockTypes final : public EngineTypes {
public:
    MockTypes() {
        for (const char* name : {"UClass", "AActor", "USceneComponent", "UGameplayAbility"}) {
            types_[name] = {Category::object, "UObject"};
        }
        types_["UObject"] = {Category::object};
        types_["UStaticMeshComponent"] = {Category::object, "USceneComponent"};
        types_["FVector"] = {Category::structure};
        types_["AActor"].properties = {{"Owner", {}}, {"Tags", {}}};
        types_["AActor"].functions = {{"BeginPlay", {.event = "ReceiveBeginPlay"}}, {"DestroyActor", {}}};
        types_["UGameplayAbility"].functions = {{"ActivateAbility", {.event = "K2_ActivateAbility"}},
                                                {"EndAbility", {}}};
    }

    const KnownType* find(std::string_view name) override {
        const auto found = types_.find(name);
        return found != types_.end() ? &found->second : nullptr;
    }

private:
    std::map<std::string, KnownType, std::less<>> types_;
};

} // namespace uthunk::angelscript
