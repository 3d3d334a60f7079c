"""The names of the public files that the consensus benchmarks read from a data directory."""

NETWORKS = {
    "Collins": "yeast_collins2007.txt",
    "Krogan core": "yeast_krogan2006_core.txt",
    "Krogan extended": "yeast_krogan2006_extended.txt",
    "Gavin": "yeast_gavin2006_socioaffinities_rescaled.txt",
    "DIP": "yeast_dip.txt",
    "BioGRID": "yeast_biogrid_3.1.77_physical.txt",
    "BioPlex": "human_bioplex2_huttlin2017.txt",
    "E. coli": "511145.protein.physical.links.v12.0.txt.gz",
}
GO_NETWORKS = "Collins", "Krogan core", "DIP", "BioGRID"


def get_network_path(data, name):
    return (data / "networks" / NETWORKS[name]).absolute()


def get_reference_path(data, file_name):
    return (data / "references" / file_name).absolute()
