#include "engine/instances.hpp"

#include "engine/features.hpp"
#include "engine/ue3/newcomers.hpp"

#include <algorithm>
#include <atomic>
#include <list>
#include <mutex>
#include <set>

namespace uthunk::engine {
namespace {

struct Instances {
    Handle type;
    std::int32_t depth;
    const void* chain_entry;
    std::set<std::int32_t> slots; // with some that have been freed or reused since

    [[nodiscard]] bool includes(Object object) const {
        return depth == 0 || object.type().has_ancestor(depth, chain_entry);
    }
};

struct Index {
    std::mutex mutex;
    std::list<Instances> classes;
    std::array<std::atomic<void (*)(Object)>, 8> callbacks{}; // from the front
};

Index& index() {
    static auto& instance = *new Index;
    return instance;
}

TArray& listeners() {
    return *reinterpret_cast<TArray*>(current().object_array + layout().create_listeners);
}

void report(Object object) {
    for (const auto& entry : index().callbacks) {
        if (const auto callback = entry.load()) {
            callback(object);
        }
    }
}

void on_created(void*, void* address, std::int32_t slot) {
    const Object object(address);
    {
        const std::lock_guard lock(index().mutex);
        for (Instances& instances : index().classes) {
            if (instances.includes(object)) {
                instances.slots.insert(slot);
            }
        }
    }
    report(object);
}

// The engine insists that the list is empty once it has said this.
void on_shutdown(void* listener) {
    TArray& list = listeners();
    auto* begin = reinterpret_cast<void**>(list.data);
    list.count = static_cast<std::int32_t>(std::remove(begin, begin + list.count, listener) - begin);
}

// An FUObjectCreateListener. The engine never runs its destructor.
struct Listener {
    struct Vtable {
        std::array<void*, destructor_slots> destructor;
        void (*created)(void*, void*, std::int32_t);
        void (*shutdown)(void*);
    };
    static constexpr Vtable functions{{}, on_created, on_shutdown};

    const Vtable* vtable = &functions;
};

void start_listening() {
    static Listener listener;
    static bool listening = false;
    if (std::exchange(listening, true)) {
        return;
    }
    TArray& list = listeners();
    const auto used = static_cast<std::size_t>(list.count) * sizeof(void*);
    if (list.count == list.capacity) {
        // A loading thread may be walking the old buffer, so that is never freed.
        std::byte* larger = allocate(used + sizeof(void*));
        std::copy_n(list.data, used, larger);
        std::atomic_ref(list.data).store(larger);
        ++list.capacity;
    }
    store<void*>(list.data + used, 0, &listener);
    ++std::atomic_ref(list.count);
}

// With the mutex held.
Instances& instances_of(Class type) {
    auto& classes = index().classes;
    const Handle handle = type.handle();
    const auto known =
        std::ranges::find(classes, handle.serial, [](const Instances& it) { return it.type.serial; });
    if (known != classes.end()) {
        return *known;
    }
    classes.remove_if([](const Instances& instances) { return !exists(instances.type); });
    start_listening();
    Instances& instances = classes.emplace_back(Instances{handle, type.depth(), type.chain_entry(), {}});
    for (std::int32_t slot = 0, count = object_count(); slot < count; ++slot) {
        if (const Object object = object_at(slot); object && instances.includes(object)) {
            instances.slots.insert(instances.slots.end(), slot);
        }
    }
    return instances;
}

} // namespace

Object next_instance(Class type, bool with_templates, std::int32_t from) {
    Object object = next_instance_loaded_or_not(type, with_templates, from);
    while (object && object.is_loading()) {
        object = next_instance_loaded_or_not(type, with_templates, object.index() + 1);
    }
    return object;
}

Object next_instance_loaded_or_not(Class type, bool with_templates, std::int32_t from) {
    if (layout().create_listeners == 0) {
        for (std::int32_t slot = from, count = object_count(); slot < count; ++slot) {
            if (const Object object = live_object_at(slot);
                object && object.type().derives_from(type) && (with_templates || !object.is_template())) {
                return object;
            }
        }
        return {};
    }
    const std::lock_guard lock(index().mutex);
    Instances& instances = instances_of(type);
    for (auto slot = instances.slots.lower_bound(from); slot != instances.slots.end();) {
        const Object object = object_at(*slot);
        if (!object || !instances.includes(object)) {
            slot = instances.slots.erase(slot);
        } else if (object.is_alive() && (with_templates || !object.is_template())) {
            return object;
        } else {
            ++slot;
        }
    }
    return {};
}

void look_for_new_objects(Object in_use) {
    if (layout().marks.seen != 0 && index().callbacks.front() != nullptr) {
        ue3::report_unseen_objects(report, in_use);
    }
}

void report_new_objects(void (*callback)(Object)) {
    auto& callbacks = index().callbacks;
    if (std::find(callbacks.begin(), callbacks.end(), callback) != callbacks.end()) {
        return;
    }
    if (layout().marks.seen != 0) {
        ue3::report_unseen_objects(report, {}); // what there is by now is not new to this callback
    } else {
        require(Feature::new_object_notices);
        start_listening();
    }
    callbacks.at(static_cast<std::size_t>(std::find(callbacks.begin(), callbacks.end(), nullptr) -
                                          callbacks.begin())) = callback;
}

} // namespace uthunk::engine
