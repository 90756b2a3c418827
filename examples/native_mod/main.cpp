// A native mod: it gives the drones a function, softens their hits, and adds a class.

#include <uthunk/mod.hpp>

#include <algorithm>

namespace {

using namespace uthunk;

struct UMedkit : Inherited<48> {
    float charges;

    float use(UObject* patient, float wanted) {
        const float given = std::min(wanted, charges);
        charges -= given;
        patient->set("Health", patient->get<float>("Health") + given);
        return given;
    }
};

} // namespace

UTHUNK_MOD() {
    using Kind = EPropertyClass;

    FunctionBuilder::Method("Describe")
        .bindMethod([](UObject* drone) { return drone->getName() + " reports for duty"; })
        .attach(UClass::find("BP_Drone_C"));

    const Function<float(float)> take_hit("BP_Drone_C.TakeHit");
    take_hit.before([](UObject* /*drone*/, float& amount) { amount /= 2; }).keep();

    ClassBuilder<UMedkit>::Basic()
        .prop(PropertyBuilder::attrib(Kind::Float, "Charges"))
        .func(FunctionBuilder::Method("Use")
                  .param(PropertyBuilder::param(Kind::Object, "Patient").of("BP_Drone_C"))
                  .param(PropertyBuilder::param(Kind::Float, "Wanted"))
                  .param(PropertyBuilder::retVal(Kind::Float))
                  .bindMethod(&UMedkit::use))
        .construct([](UMedkit* kit) { kit->charges = 25; })
        .build();

    logInfo("Ready.");
}

UTHUNK_MOD_UNLOAD() {
    logInfo("Leaving.");
}
