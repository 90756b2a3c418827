#include "engine/discovery/discovery.hpp"

#include "engine/ue3/discovery.hpp"
#include "engine/ue4/discovery.hpp"
#include "engine/ue4/shapes.hpp"

namespace uthunk::engine {

std::variant<Binding, DiscoveryFailure> discover(const Overrides& given, std::vector<os::Module> modules,
                                                 Report* report) {
    const discovery::Image image(std::move(modules));
    Report unwanted;
    Report& written = report != nullptr ? *report : unwanted;
    written = {};
    discovery::Findings findings(given, image, written);
    try {
        const bool is_ue3 = ue3::is_present(findings);
        const bool ue3_is_given = given.version == &ue3_layout();
        if (given.version != nullptr && is_ue3 != ue3_is_given &&
            (is_ue3 || discovery::find_name_table(image))) {
            return DiscoveryFailure{"version",
                                    is_ue3 ? "a later one is given, but the program has the names of UE3"
                                           : "3 is given, but the program has the names of UE4 or UE5",
                                    false, "version"};
        }
        return is_ue3 || ue3_is_given ? ue3::discover(given, findings) : ue4::discover(given, findings);
    } catch (const DiscoveryFailure& failure) {
        return failure;
    }
}

bool mentions_engine() {
    return discovery::has_engine_text(discovery::Image());
}

} // namespace uthunk::engine
