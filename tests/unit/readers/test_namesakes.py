"""Files that are sent under one name."""


def test_a_second_sheet_of_the_same_name_does_not_replace_the_first(client):
    scans = [(f"s{n}.txt", "".join(f"{x}\t{n + x % 7}\n" for x in range(400, 440))) for n in (1, 2)]
    sheets = [("values.csv", f"file,fat\ns1,{fat}\ns2,{fat + 1}\n") for fat in (10, 20)]
    reply = client.post("/inspect", files=[("file", one) for one in (*scans, *sheets)])
    assert reply.status_code == 422
    assert "'values.csv', 'values.csv (2)'" in reply.json()["detail"]
