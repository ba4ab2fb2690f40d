use super::*;

const CSV: &str = r#""CodeObj","Vaddr","Instruction","Hitcount","Latency","Stall","Idle","Source"
2,256,"; k",0,0,0,0,"k()"
2,256,"s_add_u32 s0, s0, 1",8,40,8,100,"/src/k.hip:3 -> /src/k.hip:9"
2,260,"s_cbranch_scc0 65534",8,32,0,0,""
2,264,"s_endpgm",2,8,0,4,""
"#;

const JSON: &str = r#"{"code":[["; k",0,0,"k()",2,256,0,0,0,0],
["s_add_u32 s0, s0, 1",0,1,"/src/k.hip:3 -> /src/k.hip:9",2,256,8,40,8,100],
["s_cbranch_scc0 65534",0,2,"",2,260,8,32,0,0],["s_endpgm",0,3,"",2,264,2,8,0,4]],
"header":"ISA, _, LineNumber, Source, Codeobj, Vaddr, Hit, Latency, Stall, Idle","version":"3.0.0"}"#;

fn read(text: &str) -> Trace {
    Trace::read(text.as_bytes()).unwrap()
}

fn refusal(text: &str) -> String {
    Trace::read(text.as_bytes()).unwrap_err().to_string()
}

#[test]
fn both_forms_give_the_same_trace_however_they_are_saved() {
    let trace = read(JSON);
    assert_eq!(trace.total(), Times { hits: 18, latency: 80, stall: 8, idle: 104 });
    assert_eq!(trace.functions, [TracedFunction { symbol: Some("k".into()), instructions: 0..3 }]);
    for text in [CSV, JSON] {
        assert_eq!(read(text), trace);
        assert_eq!(read(&format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"))), trace);
    }
}

#[test]
fn older_forms_have_no_stalls_and_the_oldest_no_addresses() {
    let of_may = "CodeObj, Vaddr, Instruction, Hitcount, Latency, Source\n4,8,\"s_endpgm\",2,8,/a,b/k.py:1\n";
    let of_rocprofv2 = r#"{"code":[["BB0_1:",100,0,"",0,0,0,0],["s_endpgm // BF810000",9,0,"",1,1,2,8]],"top_n":[]}"#;
    let forms = [
        (of_may, Some(8)),
        (r#"{"code":[["s_endpgm",0,1,"",4,8,2,8]],"version":"3.0.0"}"#, Some(8)),
        (of_rocprofv2, None),
        ("Line,Instruction,Hitcount,Cycles,Source Reference\n1,s_endpgm,2,8,\n", None),
    ];
    for (text, address) in forms {
        let trace = read(text);
        let [only] = &trace.instructions[..] else { panic!("{trace:?}") };
        assert_eq!((&*only.text, only.address, trace.lost_cycles(only)), ("s_endpgm", address, 8), "{text}");
    }
    assert!(read(of_rocprofv2).listing().ends_with("BB0_1:\n    s_endpgm\n"));
}

#[test]
fn a_barrier_loses_its_whole_latency() {
    let trace = read(&CSV.replace("s_cbranch_scc0 65534", "s_barrier_wait 0xffff"));
    assert_eq!(Vec::from_iter(trace.instructions.iter().map(|row| trace.lost_cycles(row))), [8, 32, 0]);
}

#[test]
fn a_file_that_is_cut_off_anywhere_is_refused() {
    let last_figure = CSV.rfind('4').unwrap();
    for (text, end) in [(JSON, JSON.len()), (CSV, last_figure)] {
        assert!((0..end).all(|length| Trace::read(&text.as_bytes()[..length]).is_err()));
    }
    assert_eq!(refusal(&JSON[..100]), "it is cut off: its JSON ends too soon");
    assert!(refusal(&CSV[..CSV.find("2,264").unwrap()]).starts_with("it is cut off"));
    assert!(refusal(r#"{"code":null,"version":"3.0.0"}"#).starts_with("it is empty"));
    assert!(refusal(r#"{"wave":{}}"#).starts_with("it is not the `code.json` of a trace"));
    assert!(refusal("s_endpgm\n").starts_with("it is no trace"));
}

#[test]
fn a_listing_has_labels_and_nothing_but_instructions() {
    let listing = read(CSV).listing();
    let lines = Vec::from_iter(listing.lines().skip(3).map(|line| Vec::from_iter(line.split_whitespace()).join(" ")));
    assert_eq!(lines, ["k:", ".L2_100:", "s_add_u32 s0, s0, 1 ; k.hip:3", "s_cbranch_scc0 .L2_100", "s_endpgm"]);
    for code in [r#".include \"x\""#, r"s_nop 0\n.include x", "a : .include x", "s_nop 0 /* include"] {
        assert!(!read(&JSON.replace("s_add_u32 s0, s0, 1", code)).listing().contains("include"), "{code}");
    }
}
