<Component Name="RackComponent" Namespace="Depot" OverrideComponent="true" OverrideController="true"
           OverrideInclude="depot/rack.py" Description="Containers, audiences, events and RPCs.">
    <Include File="Depot.AutoTypes.xml"/>
    <ComponentRelation Constraint="Weak" Name="SamplerComponent" HasController="true"/>
    <ComponentRelation Constraint="Optional" Name="Paint" Include="depot/rack.py" Description="Hand-written."/>
    <ComponentRelation Constraint="Incompatible" Name="CartComponent"/>
    <ArchetypeProperty Type="float" Name="Capacity" Init="10" Suffix="kg" ExposeToScript="true" Description="The most it bears."/>
    <ArchetypeProperty Type="Label" Name="Signs" Container="Vector" Count="2"/>
    <ArchetypeProperty Type="uint8" Name="Model" Init="7" ExposeToEditor="false"/>
    <NetworkProperty Type="float" Name="Load" ReplicateFrom="Authority" ReplicateTo="Client"
                     IsRewindable="true" GenerateEventBindings="true" ExposeToEditor="true" ExposeToScript="true"
                     Description="What it bears now."/>
    <NetworkProperty Type="uint8" Name="Counts" Container="Array" Count="Bays" Init="1" ReplicateFrom="Authority"
                     ReplicateTo="Client" IsRewindable="true" GenerateEventBindings="true"/>
    <NetworkProperty Type="Parcel" Name="Parcels" Container="Vector" Count="2" ReplicateFrom="Authority"
                     ReplicateTo="Client" GenerateEventBindings="true"/>
    <NetworkProperty Type="uint8" Name="Wear" ReplicateFrom="Authority" ReplicateTo="Client" IsPublic="false"/>
    <NetworkProperty Type="uint16" Name="Code" ReplicateFrom="Authority" ReplicateTo="Autonomous"/>
    <NetworkProperty Type="uint16" Name="Cost" ReplicateFrom="Authority" ReplicateTo="Server"/>
    <NetworkProperty Type="Shift" Name="Wish" ReplicateFrom="Autonomous" ReplicateTo="Authority"/>
    <RemoteProcedure Name="Store" InvokeFrom="Autonomous" HandleOn="Authority" Description="Adds a parcel.">
        <Param Type="Parcel" Name="Parcel"/>
        <Param Type="float" Name="Weight" DefaultValue="2" Description="Kilograms."/>
    </RemoteProcedure>
    <RemoteProcedure Name="Receipt" InvokeFrom="Authority" HandleOn="Autonomous" IsPublic="false">
        <Param Type="Label" Name="Label"/>
    </RemoteProcedure>
    <RemoteProcedure Name="Creak" InvokeFrom="Authority" HandleOn="Client" IsReliable="false" GenerateEventBindings="true">
        <Param Type="Vector3" Name="Where" DefaultValue="Gate"/>
    </RemoteProcedure>
    <RemoteProcedure Name="Empty" InvokeFrom="Server" HandleOn="Authority"/>
</Component>
