#include "ue4/content/natives.hpp"

#include "common/schema/unicode.hpp"
#include "ue4/engine/exec.hpp"

namespace sandbox {
namespace {

Place namesake_of(Call call) {
    return member_of(call.self, to_utf8(to_string(call.function->NamePrivate).view().substr(3)));
}

} // namespace

void declare_natives(Declarer& declare, std::initializer_list<Native> natives) {
    for (const Native& native : natives) {
        Entry& entry =
            declare.function(native.name, native.flags | exported, native.signature, erased(native.body));
        entry.by_reflection = true;
        entry.dormant = !native.is_in_version;
    }
}

void set_namesake(Call call) {
    namesake_of(call).assign(call[0]);
}

void get_namesake(Call call) {
    call.result.assign(namesake_of(call));
}

} // namespace sandbox
