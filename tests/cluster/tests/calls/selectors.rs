//! Selectors are read, written and matched as the server does it.

use fastrand::Rng;
use kubernetes::labels::Selector;
use test_support::awkward::pick;

use super::*;

#[test]
fn random_text_selects_what_the_server_selects_or_is_refused_by_both() {
    let ((v1, namespace), mut rng) = (setup(), Rng::with_seed(1));
    for index in 0..24 {
        let labels = ["a", "b", "x.io/c"].map(|key| (key, pick(&mut rng, "1 5 v in _ -").replace('_', "")));
        let labels = labels.into_iter().filter(|(_, value)| value != "-");
        let object = V1Secret::new().with_metadata(named(&format!("s{index}")).with_labels(labels));
        v1.create_namespaced_secret(namespace.name(), object).call().unwrap();
    }
    let list = |text: &str| v1.list_namespaced_secret(namespace.name()).label_selector(text).call();
    let all = list("").unwrap();
    let terms =
        "a !a a=1 b==v x.io/c!=5 a= b!= a_in_(1,5) b_notin(v) a_in_() b_in_(v,) a>1 b<5 _a_=_in a_in_(in)";
    let mut accepted = 0;
    for _ in 0..400 {
        let mut pieces: Vec<_> =
            (0..rng.u8(1..4)).flat_map(|_| [",", pick(&mut rng, terms)]).skip(1).collect();
        if rng.bool() {
            pieces.insert(rng.usize(..=pieces.len()), pick(&mut rng, "_ , ( ) ! = < - / é A in"));
        }
        let text = pieces.concat().replace('_', " ");
        match (text.parse::<Selector>(), list(&text)) {
            (Ok(selector), Ok(theirs)) => {
                let ours = all.items().iter().filter(|secret| selector.matches(secret.metadata().labels()));
                assert!(ours.eq(theirs.items()), "{text}");
                assert_eq!(list(&selector.to_string()).unwrap().items(), theirs.items(), "{text}");
                accepted += 1;
            }
            (Err(_), Err(refusal)) => assert_eq!(refusal.status(), Some(400), "{text}"),
            (ours, theirs) => panic!("{text:?} is {ours:?} to us and {:?} to the server", theirs.map(drop)),
        }
    }
    assert!((200..350).contains(&accepted), "{accepted}");
    assert_eq!(list(&Selector::from_field(None).unwrap().to_string()).unwrap().items(), []);
}
