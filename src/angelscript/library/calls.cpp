#include "angelscript/library/calls.hpp"

#include "angelscript/compiler/references.hpp"
#include "base/letter_case.hpp"
#include "base/log.hpp"
#include "engine/lookup.hpp"
#include "plan/containers.hpp"
#include "plan/describe.hpp"
#include "plan/enter.hpp"
#include "plan/lifetime.hpp"
#include "plan/references.hpp"

#include <algorithm>

namespace uthunk::angelscript {
namespace {

std::vector<engine::Object> objects_of(const plan::Type& array, const std::byte* value) {
    std::vector<engine::Object> found;
    const plan::Elements elements = plan::elements_of(array, value);
    for (std::size_t index = 0; index < elements.count; ++index) {
        if (const engine::Object object = plan::read_object(*array.element, elements[index])) {
            found.push_back(object);
        }
    }
    return found;
}

// The engine's own libraries are never unloaded.
engine::Object library_named(std::string_view path) {
    static auto& known = *new std::map<std::string, engine::Object, std::less<>>;
    auto found = known.find(path);
    if (found == known.end()) {
        found = known.emplace(path, engine::find_class(path).default_object()).first;
    }
    return found->second;
}

} // namespace

Call::Call(engine::Object self, std::string_view name) : self_(self) {
    const engine::Function function = self.type().find_function(name);
    if (!function) {
        fail("{} has no function {} in this game", script_name(self.type()), name);
    }
    function_ = plan::function_of(function);
    storage_.resize(function_->params_size + function_->alignment);
    block_ = plan::zeroed_block(storage_.data(), function_->params_size, function_->alignment);
    plan::initialize_params(*function_, block_);
}

Call::Call(std::string_view library, std::string_view name) : Call(library_named(library), name) {}

Call::~Call() {
    plan::destroy_params(*function_, block_);
}

const plan::Field& Call::field(std::string_view name) const {
    const plan::Field* found = nullptr;
    plan::for_each_param(*function_, [&](const plan::Field& it) {
        found = found == nullptr && (name.empty() || base::equal_ignoring_case(it.name, name)) ? &it : found;
    });
    if (found == nullptr) {
        fail("{} has no '{}' in this game", function_->path, name);
    }
    return *found;
}

const std::byte* Call::value(std::string_view name) const {
    return block_ + field(name).offset;
}

Call& Call::with(std::string_view name, const std::function<void(const plan::Type&, std::byte*)>& write) {
    write(field(name).type, block_ + field(name).offset);
    return *this;
}

Call& Call::with(std::string_view name, engine::Object object) {
    return with(name,
                [&](const plan::Type& type, std::byte* value) { plan::write_object(type, value, object); });
}

Call& Call::with(std::string_view name, std::int64_t number) {
    return with(name,
                [&](const plan::Type& type, std::byte* value) { plan::write_integer(type, value, number); });
}

Call& Call::run() {
    const EngineVisit visit;
    plan::enter_engine(*function_, self_.address(), block_);
    return *this;
}

engine::Object Call::object() const {
    return plan::read_object(field().type, value());
}

std::vector<engine::Object> Call::objects(std::string_view name) const {
    return objects_of(field(name).type, value(name));
}

engine::Object required(engine::Object object, std::string_view role) {
    if (!object) {
        fail("the {} is null", role);
    }
    return object;
}

std::vector<engine::Object> objects_in(engine::Object owner, std::string_view member) {
    const engine::Property property = owner ? owner.type().find_property(member) : engine::Property();
    if (!property) {
        return {};
    }
    const plan::Field field = plan::field_of(property, owner.type());
    return objects_of(field.type, owner.address() + field.offset);
}

} // namespace uthunk::angelscript
