//! The harder cases of the rule-based features.

use crate::pairs::value;

#[track_caller]
fn check(text: &str, feature: &str, cases: &[(&str, &str, &str)]) {
    for &(first, second, expected) in cases {
        assert_eq!(value(text, feature, first, second), expected, "{first} | {second}");
    }
}

#[test]
fn i_and_you_follow_the_speakers() {
    let text = "
        Ann>Bob: [I/PRP/nsubj/told] told/VBD [you/PRP/obj/told] [our/PRP$/nmod:poss/plan] plan/NN/obj/told
        Bob>Ann: [I/PRP/nsubj/heard] heard/VBD [you/PRP/obj/heard] [Ann/NNP/vocative/heard]
        Bob>Ann: [We/PRP/nsubj/know] know/VBP [my/PRP$/nmod:poss/part] part/NN/obj/know";
    let same =
        [("I", "you#2", "C"), ("you", "I#2", "C"), ("you#2", "Ann", "C"), ("you", "my", "C")];
    check(text, "ProResolve", &same);
    check(text, "ProResolve", &[("I", "I#2", "I"), ("you", "you#2", "I"), ("our", "We", "I")]);
    check(text, "ProComp", &[("I#2", "my", "C"), ("I", "my", "I")]);
}

#[test]
fn a_quoted_i_is_not_the_narrator() {
    let text = "
        [I/PRP/nsubj/waited] waited/VBD
        [Tom/NNP/nsubj/said] said=say/VBD “/``/punct/won [I/PRP/nsubj/won] won/VBD/ccomp/said ”/''/punct/won
        “/``/punct/Pay Pay/VB [me/PRP/obj/Pay] ”/''/punct/Pay

        “/``/punct/Leave Leave/VB [me/PRP/obj/Leave] ”/''/punct/Leave
        [I/PRP/nsubj/left] left/VBD";
    check(text, "IAntes", &[("Tom", "I#2", "Y"), ("Tom", "me", "Y"), ("Tom", "me#2", "N")]);
    check(text, "ProResolve", &[("Tom", "me", "C"), ("I", "I#2", "I"), ("I", "I#3", "C")]);
}

#[test]
fn a_dummy_it_has_no_antecedent() {
    let text = "
        [The/DT/det/roof roof/NN/nsubj/leaks] leaks/VBZ
        [It/PRP/expl/rains] rains/VBZ
        [It/PRP/nsubj/sags] sags/VBZ";
    check(text, "ProResolve", &[("The roof", "It", "I")]);
    let without_rain = text.replace("[It/PRP/expl/rains] rains/VBZ", "Listen/VB");
    check(&without_rain, "ProResolve", &[("The roof", "It", "C")]);
}

#[test]
fn a_surname_takes_the_gender_of_its_full_name() {
    let text = "
        [Laura/NNP/nsubj/won Hill/NNP/flat/Laura] won/VBD
        [Hill/NNP/nsubj/said] said/VBD [she/PRP/nsubj/tried] tried/VBD/ccomp/said";
    check(text, "Gender", &[("Hill", "she", "C")]);
}

#[test]
fn aliases_of_dates_amounts_and_names() {
    let text = "
        [March/NNP/nmod/3 3/CD ,/,/punct/1990 1990/CD/nmod/3]
        [3rd/NN of/IN/case/Mar. Mar./NNP/nmod/3rd]
        [March/NNP/nmod/4 4/CD]
        [$/$ 2,500,000/CD/nummod/$]
        [2.5/CD/compound/million million/CD/nummod/dollars dollars=dollar/NNS]
        [2.5/CD/compound/million million/CD/nummod/euros euros=euro/NNS]
        [twelve/CD]
        [12/CD]
        [the/DT/det/States United/NNP/amod/States States/NNPS]
        [America/NNP]
        [Ann/NNP Smith/NNP/flat/Ann]
        [Bob/NNP Smith/NNP/flat/Bob]
        [Dr./NNP Smith/NNP/flat/Dr.]";
    let aliases = [
        ("March 3 , 1990", "3rd of Mar.", "C"),
        ("March 3 , 1990", "March 4", "I"),
        ("$ 2,500,000", "2.5 million dollars", "C"),
        ("$ 2,500,000", "2.5 million euros", "I"),
        ("twelve", "12", "C"),
        ("the United States", "America", "C"),
        ("Ann Smith", "Dr. Smith", "C"),
        ("Ann Smith", "Bob Smith", "I"),
    ];
    check(text, "Alias", &aliases);
}

#[test]
fn predicates_are_asserted_and_not_places() {
    let text = "
        [Ann/NNP/nsubj/became] became=become/VBD [mayor/NN/xcomp/became]
        [Bob/NNP/nsubj/cook] is/VBZ/cop/cook not/RB/advmod/cook [a/DT/det/cook cook/NN]
        [Tom/NNP/nsubj/bed] is/VBZ/cop/bed in/IN/case/bed [bed/NN]
        [They/PRP/nsubj/call] call/VBP [it/PRP/obj/call] [Rex/NNP/xcomp/call]";
    check(text, "Prednom", &[("Ann", "mayor", "C"), ("Bob", "a cook", "I"), ("Tom", "bed", "I")]);
    check(text, "Prednom", &[("it", "Rex", "C"), ("They", "Rex", "I")]);
}

#[test]
fn an_appositive_follows_the_whole_coordination() {
    let text = "[[Ann/NNP] and/CC/cc/Bob [Bob/NNP/conj/Ann]] ,/,/punct/twins [the/DT/det/twins twins/NNS/appos/Ann]";
    check(text, "Appositive", &[("Ann and Bob", "the twins", "C"), ("Ann", "the twins", "I")]);
}

#[test]
fn a_shared_maximal_phrase_is_a_syntactic_conflict() {
    let text = "[[Ann/NNP/nsubj/met] and/CC/cc/Bob [Bob/NNP/conj/Ann]] met/VBD";
    check(text, "Span", &[("Ann", "Bob", "C")]);
    check(text, "Syntax", &[("Ann", "Bob", "I")]);
}
