#include "tools/inspection/property_watch.hpp"

#include "base/log.hpp"
#include "engine/lookup.hpp"
#include "plan/containers.hpp"
#include "plan/describe.hpp"
#include "plan/lifetime.hpp"
#include "plan/references.hpp"
#include "plan/texts.hpp"

#include <map>

namespace uthunk::inspection {
namespace {

using plan::Kind;

void append_bytes(std::string& out, const void* bytes, std::size_t size) {
    out.append(static_cast<const char*>(bytes), size);
}

void append_sized(std::string& out, std::string_view text) {
    const std::size_t size = text.size();
    append_bytes(out, &size, sizeof size);
    out += text;
}

// Bytes that are equal for equal values. Unlike a copy, they hold nothing that the engine could free.
void append_contents(std::string& out, const plan::Type& type, const std::byte* value) {
    if (type.kind == Kind::boolean) {
        out += plan::read_bool(type, value) ? '1' : '0';
    } else if (type.kind == Kind::structure && !type.structure->fields.empty()) {
        for (const plan::Field& field : type.structure->fields) {
            append_contents(out, field.type, value + field.offset);
        }
    } else if (plan::is_sequence(type.kind)) {
        const plan::Elements elements = plan::elements_of(type, value);
        append_bytes(out, &elements.count, sizeof elements.count);
        for (std::size_t index = 0; index < elements.count; ++index) {
            append_contents(out, *type.element, elements[index]);
        }
    } else if (plan::is_hashed(type.kind)) {
        const engine::Set set = plan::set_of(type, value);
        for (std::int32_t slot = set.next_slot(0); slot != engine::Set::none;
             slot = set.next_slot(slot + 1)) {
            out += ',';
            append_contents(out, *type.element, set.element(slot));
            type.mapped ? append_contents(out, *type.mapped, set.element(slot) + type.mapped_offset) : void();
        }
    } else if (type.kind == Kind::optional) {
        plan::is_set(type, value) ? append_contents(out += '=', *type.element, value) : void(out += '-');
    } else if (type.kind == Kind::soft_object) {
        append_sized(out, plan::read_soft_path(type, value));
    } else if (plan::is_text(type.kind) && type.kind != Kind::name) {
        std::string text;
        plan::read_text(type.kind, value, text);
        append_sized(out, text);
    } else {
        append_bytes(out, value, type.size);
    }
}

bool is_operator(const plan::Function& function) {
    return function.native && function.native_index != 0 &&
           (function.flags & engine::function_flag::is_static) != 0;
}

} // namespace

struct PropertyWatch::Registry {
    struct Entered {
        const hooks::HookCall* call;
        const plan::Function* function;
    };

    std::map<std::uint64_t, PropertyWatch*> watches; // in the order they were made
    std::uint64_t last_number = 0;
    std::vector<Entered> running;
    std::optional<Bystander> starts;
    std::optional<Bystander> ends;

    [[nodiscard]] const plan::Function* innermost() const {
        return running.empty() ? nullptr : running.back().function;
    }

    void note_start(const plan::Function& function, const hooks::HookCall& call) {
        look(innermost(), nullptr, nullptr);
        running.push_back({&call, &function});
    }

    void note_end(const plan::Function& function, const hooks::HookCall& call) {
        // Calls that have lost their object on the way have no end.
        const auto own = std::ranges::find(running.rbegin(), running.rend(), &call, &Entered::call);
        if (own != running.rend()) {
            running.erase(own.base() - 1, running.end());
        }
        look(&function, innermost(), call.result);
    }
};

PropertyWatch::Registry& PropertyWatch::registry() {
    static auto& instance = *new Registry;
    return instance;
}

PropertyWatch::PropertyWatch(engine::Object object, std::string_view name, Listener listener)
    : object_(object.handle()), listener_(std::move(listener)) {
    const engine::Property property = object.type().find_property(name);
    if (!property) {
        fail("{} has no property '{}'{}", object.type().name(), name,
             engine::suggest_property(object.type(), name));
    }
    field_ = plan::field_of(property, object.type());
    has_changed();
    Registry& all = registry();
    if (!all.ends) {
        all.starts.emplace(Viewpoint{}, std::bind_front(&Registry::note_start, &all));
        all.ends.emplace(Viewpoint{.phase = hooks::Phase::post}, std::bind_front(&Registry::note_end, &all));
    }
    all.watches[++all.last_number] = this;
}

PropertyWatch::~PropertyWatch() {
    Registry& all = registry();
    std::erase_if(all.watches, [this](const auto& entry) { return entry.second == this; });
}

void PropertyWatch::check_all() {
    Registry& all = registry();
    if (all.ends) {
        all.running.clear();
        look(nullptr, nullptr, nullptr);
    }
    // Only now, so that a listener never takes the hooks away from under itself.
    if (all.ends && all.watches.empty()) {
        all.starts.reset();
        all.ends.reset();
    }
}

// Bytecode has a function put its result straight into the variable that it assigns. That is the caller's
// doing, as is what one of UE3's operators does.
void PropertyWatch::look(const plan::Function* running, const plan::Function* caller,
                         const std::byte* result) {
    auto& watches = registry().watches;
    std::uint64_t number = 0;
    for (auto entry = watches.begin(); entry != watches.end(); entry = watches.upper_bound(number)) {
        number = entry->first;
        PropertyWatch& watch = *entry->second;
        if (watch.is_telling_ || !watch.has_changed()) {
            continue;
        }
        const std::byte* value = watch.object_.object + watch.field_.offset;
        const bool is_result =
            std::less_equal()(value, result) && std::less()(result, value + watch.field_.type.size);
        const bool is_assigned = caller != nullptr && (is_result || is_operator(*running));
        watch.is_telling_ = true;
        Listener(watch.listener_)(is_assigned ? caller : running);
        // What the listener has done to the value itself is no news to it.
        if (watches.contains(number)) {
            watch.has_changed();
            watch.is_telling_ = false;
        }
    }
}

bool PropertyWatch::has_changed() {
    if (!engine::is_alive(object_)) {
        return false;
    }
    present_.clear();
    append_contents(present_, field_.type, object_.object + field_.offset);
    if (present_ == last_) {
        return false;
    }
    last_.swap(present_);
    return true;
}

} // namespace uthunk::inspection
