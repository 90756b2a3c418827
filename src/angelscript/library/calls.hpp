#pragma once

// One call of a reflected function from the library. Its parameters go by name, since versions differ in the
// others. Each member throws if the game lacks what it names.

#include "engine/reflection.hpp"
#include "plan/types.hpp"

#include <functional>

namespace uthunk::angelscript {

class Call {
public:
    Call(engine::Object self, std::string_view name);
    // A static function of the class with that path.
    Call(std::string_view library, std::string_view name);
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    ~Call();

    // An empty name stands for the first parameter.
    Call& with(std::string_view name, const std::function<void(const plan::Type&, std::byte*)>& write);
    Call& with(std::string_view name, engine::Object object);
    Call& with(std::string_view name, std::int64_t number);
    Call& run();

    // The result, or that parameter.
    [[nodiscard]] const plan::Field& field(std::string_view name = "ReturnValue") const;
    [[nodiscard]] const std::byte* value(std::string_view name = "ReturnValue") const;
    [[nodiscard]] engine::Object object() const;
    // Of an array, without its nulls.
    [[nodiscard]] std::vector<engine::Object> objects(std::string_view name = "ReturnValue") const;

private:
    engine::Object self_;
    std::shared_ptr<const plan::Function> function_;
    std::vector<std::byte> storage_;
    std::byte* block_ = nullptr;
};

// Takes "Texture2D'/Game/Icon.Icon'" and "/Game/Icon" as well. Null if there is none.
engine::Object load_object(std::string path);
// Throws if it is null.
engine::Object required(engine::Object object, std::string_view role);
// The elements of a member that is an array of objects, without its nulls. Empty if there is no such member.
std::vector<engine::Object> objects_in(engine::Object owner, std::string_view member);

} // namespace uthunk::angelscript
